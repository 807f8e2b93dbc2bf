import meka.classifiers.multilabel.Evaluation;
import meka.classifiers.multilabel.MultiLabelClassifier;
import meka.core.MLUtils;
import weka.core.Instances;
import weka.core.SerializationHelper;

/** For test_plugin.py: has MEKA evaluate a model that its command line saved, on a file. */
public class SavedModelDriver {
  public static void main(String[] arguments) throws Exception {
    MultiLabelClassifier model = (MultiLabelClassifier) SerializationHelper.readAll(arguments[0])[0];
    Instances rows = Evaluation.loadDataset(arguments[1]);
    MLUtils.prepareData(rows);
    System.out.println(Evaluation.evaluateModel(model, rows, "0.5", "8"));
  }
}
