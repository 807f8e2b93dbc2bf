package mulan.classifier.lflc;

import java.io.IOException;
import java.util.Arrays;
import lflc.plugin.Model;
import mulan.classifier.MultiLabelLearnerBase;
import mulan.classifier.MultiLabelOutput;
import mulan.data.MultiLabelInstances;
import weka.core.Instance;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;

/** Any learner of lflc-weka, for MULAN. The learning happens in a Python worker. */
public class LflcWekaLearner extends MultiLabelLearnerBase {
  private static final long serialVersionUID = 1L;

  private final String[] settings;
  private Model model;

  /** LFLC with its defaults. */
  public LflcWekaLearner() {
    this("lflc", "");
  }

  /** A learner by its name in `lflc algorithms`, with parameters as NAME=VALUE between spaces. */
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
    TechnicalInformation paper = new TechnicalInformation(TechnicalInformation.Type.ARTICLE);
    paper.setValue(Field.AUTHOR, "Wang, Jin and Liang, Chen and Sun, Kaiwei and Chen, Qiaosong and Deng, Xin");
    paper.setValue(Field.TITLE, "Multi-label learning with label-specific features via label correlations");
    paper.setValue(Field.JOURNAL, "Journal of Jiangsu University (Natural Science Edition)");
    paper.setValue(Field.VOLUME, "44");
    paper.setValue(Field.YEAR, "2023");
    return paper;
  }

  public String globalInfo() {
    return "The learner " + settings[0] + " of lflc-weka. `lflc algorithms` cites each learner's paper.";
  }
}
