import java.util.Arrays;
import meka.classifiers.multilabel.MultiLabelClassifier;
import meka.core.MLUtils;
import weka.classifiers.AbstractClassifier;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.converters.ConverterUtils.DataSource;

/** What the programs in this folder share. test_plugin.py runs them, and reads a line of JSON at a time. */
final class Drivers {
  static final String PACKAGE = "meka.classifiers.multilabel.";

  static Instances read(String file) throws Exception {
    Instances rows = DataSource.read(file);
    MLUtils.prepareData(rows);
    return rows;
  }

  /** A classifier by its command line, without the package. */
  static MultiLabelClassifier classifier(String commandLine) throws Exception {
    String[] words = Utils.splitOptions(PACKAGE + commandLine);
    return (MultiLabelClassifier) AbstractClassifier.forName(words[0], Arrays.copyOfRange(words, 1, words.length));
  }

  static void printScores(MultiLabelClassifier classifier, Instances rows) throws Exception {
    double[][] scores = new double[rows.size()][];
    for (int row = 0; row < scores.length; row++) {
      scores[row] = classifier.distributionForInstance(rows.get(row));
    }
    System.out.println(Arrays.deepToString(scores));
  }

  static void printText(Object text) {
    String escaped = text.toString().replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    System.out.println('"' + escaped + '"');
  }
}
