import mulan.classifier.MultiLabelLearner;
import mulan.classifier.lazy.MLkNN;
import mulan.classifier.lflc.LflcWekaLearner;
import mulan.classifier.meta.RAkEL;
import mulan.classifier.transformation.BinaryRelevance;
import mulan.classifier.transformation.CalibratedLabelRanking;
import mulan.classifier.transformation.LabelPowerset;
import mulan.data.MultiLabelInstances;
import weka.classifiers.functions.SMO;
import weka.core.Instance;
import weka.core.Instances;

/**
 * For scripts/benchmark.py: the seconds that MULAN's learners and the plugin take to fit and to predict row by row.
 * The arguments are the training file, the test file and the XML file. The second run counts, so Java has warmed up.
 */
public class Timings {
  public static void main(String[] arguments) throws Exception {
    MultiLabelInstances training = new MultiLabelInstances(arguments[0], arguments[2]);
    Instances test = new MultiLabelInstances(arguments[1], arguments[2]).getDataSet();
    time("br", new BinaryRelevance(new SMO()), training, test);
    time("clr", new CalibratedLabelRanking(new SMO()), training, test);
    time("rakel", new RAkEL(new LabelPowerset(new SMO()), 2 * training.getNumLabels(), 3), training, test);
    time("mlknn", new MLkNN(), training, test);
    time("lflc", new LflcWekaLearner(), training, test);
    time("lflc-plus", new LflcWekaLearner("lflc-plus", ""), training, test);
  }

  private static void time(String name, MultiLabelLearner template, MultiLabelInstances training, Instances test)
      throws Exception {
    String figures = "";
    for (int run = 0; run < 2; run++) {
      MultiLabelLearner learner = template.makeCopy();
      long start = System.nanoTime();
      learner.build(training);
      long built = System.nanoTime();
      for (Instance row : test) {
        learner.makePrediction(row);
      }
      figures = (built - start) / 1e9 + " " + (System.nanoTime() - built) / 1e9;
    }
    System.out.println(name + " " + figures);
  }
}
