package mulan.classifier.lflc;

import java.io.IOException;
import java.util.Arrays;
import lflc.plugin.Citation;
import lflc.plugin.Model;
import mulan.classifier.MultiLabelLearnerBase;
import mulan.classifier.MultiLabelOutput;
import mulan.data.MultiLabelInstances;
import weka.core.Instance;
import weka.core.TechnicalInformation;

/** Any learner of lflc-weka, for MULAN. The learning happens in a Python worker. */
public class LflcWekaLearner extends MultiLabelLearnerBase {
  private static final long serialVersionUID = 1L;

  private final String[] settings;
  private Model model;

  /** LFLC with its defaults. */
  public LflcWekaLearner() {
    this("lflc", "");
  }

  /** A learner as `lflc evaluate -a` names it, with parameters as NAME=VALUE between spaces. */
  public LflcWekaLearner(String algorithm, String parameters) {
    this(algorithm, parameters, "smo", 1);
  }

  public LflcWekaLearner(String algorithm, String parameters, String base, int seed) {
    settings = new String[] {algorithm, base, Integer.toString(seed), parameters};
  }

  @Override
  protected void buildInternal(MultiLabelInstances training) throws IOException {
    model = new Model(training.getDataSet(), settings, Model.columns(labelIndices));
  }

  @Override
  protected MultiLabelOutput makePredictionInternal(Instance row) throws IOException {
    double[][] prediction = model.predict(row);
    int[] columns = labelIndices.clone();
    Arrays.sort(columns);
    boolean[] bipartition = new boolean[numLabels];
    double[] confidences = new double[numLabels];
    for (int label = 0; label < numLabels; label++) {
      int place = Arrays.binarySearch(columns, labelIndices[label]);
      confidences[label] = prediction[0][place];
      bipartition[label] = prediction[1][place] > 0;
    }
    return new MultiLabelOutput(bipartition, confidences);
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Citation.of(settings[0]);
  }

  public String globalInfo() {
    return "The learner " + settings[0] + " of lflc-weka.";
  }

  @Override
  public String toString() {
    return model == null ? globalInfo() + " No model built yet." : model.toString();
  }
}
