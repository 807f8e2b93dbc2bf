package lflc.baseline;

import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SerializationHelper;

/**
 * Trains or applies a learner of the user's MEKA or MULAN, for learners/java_learner.py.
 *
 * <p>The arguments are FOLDER train COMMAND BASE, or FOLDER predict COMMAND. The folder holds rows.arff, whose labels
 * are y0, y1 and so on, and the model. It gets reply.json.
 */
public abstract class Baseline implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Returns the label subsets that the learner drew, if any. */
  abstract int[][] train(Instances rows, int labels) throws Exception;

  /** The confidences, then the 0/1 decisions. */
  abstract double[] predict(Instance row, int labels) throws Exception;

  public static void main(String[] arguments) {
    try {
      run(Paths.get(arguments[0]), arguments);
      System.exit(0);
    } catch (Exception | LinkageError | OutOfMemoryError error) {
      System.err.println(error);
      System.exit(1);
    }
  }

  private static void run(Path folder, String[] arguments) throws Exception {
    Instances rows = new Instances(Files.newBufferedReader(folder.resolve("rows.arff")));
    int labels = Integer.parseInt(rows.relationName().replaceAll("\\D", ""));
    String modelFile = folder.resolve("model").toString();
    Object[] reply;
    if (arguments[1].equals("train")) {
      Baseline baseline = arguments[2].startsWith("mulan:")
          ? new MulanBaseline(arguments[2].substring("mulan:".length()), arguments[3], labels)
          : new MekaBaseline(arguments[2]);
      reply = baseline.train(rows, labels);
      SerializationHelper.write(modelFile, baseline);
    } else {
      Baseline baseline = (Baseline) SerializationHelper.read(modelFile);
      reply = new Object[rows.size()];
      for (int row = 0; row < reply.length; row++) {
        reply[row] = baseline.predict(rows.get(row), labels);
      }
    }
    Files.write(folder.resolve("reply.json"), Arrays.deepToString(reply).getBytes(StandardCharsets.US_ASCII));
  }
}
