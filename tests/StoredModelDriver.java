import java.util.Arrays;
import meka.classifiers.multilabel.MultiLabelClassifier;
import meka.core.MLUtils;
import mulan.classifier.MultiLabelLearner;
import weka.core.Instances;
import weka.core.SerializationHelper;
import weka.core.converters.ConverterUtils.DataSource;

/** Prints the probabilities that serialised MEKA or MULAN models give to a file. The arguments are FILE MODEL... */
public class StoredModelDriver {
  public static void main(String[] arguments) throws Exception {
    Instances rows = DataSource.read(arguments[0]);
    MLUtils.prepareData(rows);
    for (String file : Arrays.copyOfRange(arguments, 1, arguments.length)) {
      Object model = SerializationHelper.readAll(file)[0];
      double[][] probabilities = new double[rows.size()][];
      for (int row = 0; row < rows.size(); row++) {
        probabilities[row] = model instanceof MultiLabelLearner
            ? ((MultiLabelLearner) model).makePrediction(rows.get(row)).getConfidences()
            : ((MultiLabelClassifier) model).distributionForInstance(rows.get(row));
      }
      System.out.println(Arrays.deepToString(probabilities));
      if (model instanceof MultiLabelClassifier) {
        System.err.println(Arrays.toString(((MultiLabelClassifier) model).getOptions()));
        System.err.println(model);
      }
    }
  }
}
