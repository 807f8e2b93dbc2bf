import java.util.Arrays;
import java.util.List;
import mulan.classifier.lflc.LflcWekaLearner;
import mulan.data.MultiLabelInstances;
import mulan.evaluation.Evaluator;
import mulan.evaluation.MultipleEvaluation;
import mulan.evaluation.measure.AveragePrecision;
import mulan.evaluation.measure.HammingLoss;
import mulan.evaluation.measure.Measure;
import mulan.evaluation.measure.RankingLoss;

/** Cross-validates LFLC in MULAN. The arguments are the ARFF file, the XML file and the number of folds. */
public class CrossValidate {
  public static void main(String[] arguments) throws Exception {
    MultiLabelInstances data = new MultiLabelInstances(arguments[0], arguments[1]);
    LflcWekaLearner learner = new LflcWekaLearner("lflc", "ratio=0.1");
    // The default measures include the AUC, for which MULAN 1.4.0 needs an older Weka than MEKA brings.
    List<Measure> measures = Arrays.asList(new HammingLoss(), new RankingLoss(), new AveragePrecision());
    MultipleEvaluation folds = new Evaluator().crossValidate(learner, data, measures, Integer.parseInt(arguments[2]));
    for (Measure measure : measures) {
      System.out.println(measure.getName() + ": " + folds.getMean(measure.getName()));
    }
  }
}
