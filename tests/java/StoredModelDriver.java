import java.util.Arrays;
import meka.classifiers.multilabel.MultiLabelClassifier;
import mulan.classifier.MultiLabelLearner;
import weka.core.Instances;
import weka.core.SerializationHelper;
import weka.core.Utils;

/** FILE MODEL...: for each serialised MEKA or MULAN model, prints its scores, then its options and description. */
public class StoredModelDriver {
  public static void main(String[] arguments) throws Exception {
    Instances rows = Drivers.read(arguments[0]);
    for (String file : Arrays.copyOfRange(arguments, 1, arguments.length)) {
      Object model = SerializationHelper.readAll(file)[0];
      if (model instanceof MultiLabelClassifier) {
        MultiLabelClassifier classifier = (MultiLabelClassifier) model;
        Drivers.printScores(classifier, rows);
        Drivers.printText(Utils.joinOptions(classifier.getOptions()) + "\n" + model);
      } else {
        printConfidences((MultiLabelLearner) model, rows);
        Drivers.printText(model);
      }
    }
  }

  private static void printConfidences(MultiLabelLearner learner, Instances rows) throws Exception {
    double[][] confidences = new double[rows.size()][];
    for (int row = 0; row < rows.size(); row++) {
      confidences[row] = learner.makePrediction(rows.get(row)).getConfidences();
    }
    System.out.println(Arrays.deepToString(confidences));
  }
}
