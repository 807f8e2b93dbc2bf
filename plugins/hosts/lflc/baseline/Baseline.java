package lflc.baseline;

import java.io.IOException;
import java.io.Reader;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SerializationHelper;
import weka.core.Utils;

/**
 * Trains or applies a learner of the user's MEKA or MULAN, for learners/java_learner.py.
 *
 * <p>The arguments are "check COMMAND BASE", "train COMMAND BASE FOLDER" or "predict FOLDER". The folder holds
 * rows.arff, whose labels are y0, y1 and so on, and the model. It gets reply.json.
 */
public abstract class Baseline implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String MULAN_PREFIX = "mulan:";
  private static final int LABELS_TO_CHECK_WITH = 4;

  /** Returns the label subsets that the learner drew, if any. */
  abstract int[][] train(Instances rows, int labels) throws Exception;

  /** The confidences, then the 0/1 decisions. */
  abstract double[] predict(Instance row, int labels) throws Exception;

  static Classifier classifier(String commandLine) throws Exception {
    String[] words = Utils.splitOptions(commandLine);
    return AbstractClassifier.forName(words[0], Arrays.copyOfRange(words, 1, words.length));
  }

  public static void main(String[] arguments) {
    try {
      String operation = arguments[0];
      if (operation.equals("check")) {
        create(arguments[1], arguments[2], LABELS_TO_CHECK_WITH);
      } else if (operation.equals("train")) {
        trainIn(Path.of(arguments[3]), arguments[1], arguments[2]);
      } else {
        predictIn(Path.of(arguments[1]));
      }
      System.exit(0);
    } catch (Exception | LinkageError | OutOfMemoryError error) {
      System.err.println(error);
      System.exit(1);
    }
  }

  private static Baseline create(String command, String base, int labels) throws Exception {
    if (command.startsWith(MULAN_PREFIX)) {
      return new MulanBaseline(command.substring(MULAN_PREFIX.length()), base, labels);
    }
    return new MekaBaseline(command);
  }

  private static void trainIn(Path folder, String command, String base) throws Exception {
    Instances rows = readRows(folder);
    int labels = labelCount(rows);
    Baseline baseline = create(command, base, labels);
    writeReply(folder, baseline.train(rows, labels));
    SerializationHelper.write(folder.resolve("model").toString(), baseline);
  }

  private static void predictIn(Path folder) throws Exception {
    Instances rows = readRows(folder);
    int labels = labelCount(rows);
    Baseline baseline = (Baseline) SerializationHelper.read(folder.resolve("model").toString());
    double[][] predictions = new double[rows.size()][];
    for (int row = 0; row < predictions.length; row++) {
      predictions[row] = baseline.predict(rows.get(row), labels);
    }
    writeReply(folder, predictions);
  }

  private static Instances readRows(Path folder) throws IOException {
    try (Reader reader = Files.newBufferedReader(folder.resolve("rows.arff"))) {
      return new Instances(reader);
    }
  }

  /** The relation is named "rows: -C N". */
  private static int labelCount(Instances rows) {
    return Integer.parseInt(rows.relationName().replaceAll("\\D", ""));
  }

  private static void writeReply(Path folder, Object[] reply) throws IOException {
    Files.writeString(folder.resolve("reply.json"), Arrays.deepToString(reply));
  }
}
