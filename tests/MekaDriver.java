import java.util.Arrays;
import meka.classifiers.multilabel.MultiLabelClassifier;
import meka.core.MLUtils;
import weka.classifiers.AbstractClassifier;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SerializedObject;
import weka.core.Utils;
import weka.core.converters.ConverterUtils.DataSource;

/** For test_plugin.py: trains on a file, and prints its options, then its scores before and after an accident. */
public class MekaDriver {
  public static void main(String[] arguments) throws Exception {
    Instances rows = DataSource.read(arguments[0]);
    MLUtils.prepareData(rows);
    String name = "meka.classifiers.multilabel." + arguments[1];
    MultiLabelClassifier first = (MultiLabelClassifier) AbstractClassifier.forName(name, Utils.splitOptions(arguments[2]));
    MultiLabelClassifier learner = (MultiLabelClassifier) AbstractClassifier.forName(name, first.getOptions());
    System.out.println(Arrays.equals(first.getOptions(), learner.getOptions()));
    learner.buildClassifier(rows);
    printScores(learner, rows);

    for (ProcessHandle worker : ProcessHandle.current().children().toArray(ProcessHandle[]::new)) {
      worker.destroyForcibly();
      worker.onExit().get();
    }
    Thread.sleep(200);
    for (Instance row : rows) {
      for (int label = 0; label < rows.classIndex(); label++) {
        row.setValue(label, 1 - row.value(label));
      }
    }
    printScores((MultiLabelClassifier) new SerializedObject(learner).getObject(), rows);
    System.out.println(ProcessHandle.current().children().findFirst().get().pid());
    Runtime.getRuntime().halt(0);
  }

  private static void printScores(MultiLabelClassifier learner, Instances rows) throws Exception {
    double[][] scores = new double[rows.size()][];
    for (int row = 0; row < scores.length; row++) {
      scores[row] = learner.distributionForInstance(rows.get(row));
    }
    System.out.println(Arrays.deepToString(scores));
  }
}
