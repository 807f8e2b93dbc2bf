import java.io.PrintStream;
import meka.classifiers.multilabel.MultiLabelClassifier;
import meka.classifiers.multilabel.SemisupervisedClassifier;
import meka.core.MLUtils;
import weka.core.Instances;

/** Pairs of FILE COMMAND: trains each classifier on its file, and prints its scores for that file or its error. */
public class TrainingDriver {
  public static void main(String[] arguments) throws Exception {
    for (int next = 0; next < arguments.length; next += 2) {
      try {
        MultiLabelClassifier classifier = Drivers.classifier(arguments[next + 1]);
        train(classifier, Drivers.read(arguments[next]));
        Drivers.printScores(classifier, Drivers.read(arguments[next]));
      } catch (Exception error) {
        Drivers.printText(error);
      }
    }
  }

  private static void train(MultiLabelClassifier classifier, Instances rows) throws Exception {
    if (classifier instanceof SemisupervisedClassifier) {
      ((SemisupervisedClassifier) classifier).introduceUnlabelledData(MLUtils.setLabelsMissing(new Instances(rows)));
    }
    PrintStream results = System.out;
    System.setOut(System.err); // EM prints as it goes
    try {
      classifier.buildClassifier(rows);
    } finally {
      System.setOut(results);
    }
  }
}
