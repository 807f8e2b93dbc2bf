package meka.classifiers.multilabel;

import lflc.plugin.Model;
import weka.core.Capabilities;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.OptionMetadata;
import weka.core.Randomizable;

/** What the MEKA classifiers share. The learning happens in a Python worker. */
public abstract class AbstractLflcWeka extends AbstractMultiLabelClassifier
    implements MultiLabelClassifierThreaded, Randomizable {
  private static final long serialVersionUID = 1L;
  private static final String BASE_TIP = "The base learner: smo, native, or a Weka command line.";
  private static final String PARAMETERS_TIP = "Further parameters, as NAME=VALUE between spaces.";
  private static final String SEED_TIP = "The random seed.";

  private String base = "smo";
  private String parameters = "";
  private int seed = 1;
  private boolean threaded;
  private Model model;

  protected abstract String algorithmName();

  /** The parameters that a subclass has properties for, as NAME=VALUE between spaces. */
  protected String ownParameters() {
    return "";
  }

  @Override
  public Capabilities getCapabilities() {
    Capabilities capabilities = super.getCapabilities();
    capabilities.disable(Capabilities.Capability.RELATIONAL_ATTRIBUTES);
    return capabilities;
  }

  @Override
  public void buildClassifier(Instances training) throws Exception {
    String[] settings = {algorithmName(), base, Integer.toString(seed), ownParameters() + " " + parameters};
    model = new Model(training, settings, "find", Integer.toString(training.classIndex()), "");
  }

  @Override
  public double[] distributionForInstance(Instance row) throws Exception {
    return trained().predict(row)[0];
  }

  @Override
  public double[][] distributionForInstanceM(Instances rows) throws Exception {
    double[][][] predictions = trained().predict(rows);
    double[][] probabilities = new double[predictions.length][];
    for (int row = 0; row < predictions.length; row++) {
      probabilities[row] = predictions[row][0];
    }
    return probabilities;
  }

  private Model trained() {
    if (model == null) {
      throw new IllegalStateException("The classifier has not been built.");
    }
    return model;
  }

  @Override
  public boolean isThreaded() {
    return threaded;
  }

  @Override
  public void setThreaded(boolean value) {
    threaded = value;
  }

  public String threadedTipText() {
    return "Lets MEKA ask for all predictions at once. Training uses every core in any case.";
  }

  @OptionMetadata(displayName = "base", description = BASE_TIP, displayOrder = 5,
      commandLineParamName = "B", commandLineParamSynopsis = "-B <text>")
  public void setBase(String value) {
    base = value;
  }

  public String getBase() {
    return base;
  }

  public String baseTipText() {
    return BASE_TIP;
  }

  @OptionMetadata(displayName = "parameters", description = PARAMETERS_TIP, displayOrder = 6,
      commandLineParamName = "P", commandLineParamSynopsis = "-P <text>")
  public void setParameters(String value) {
    parameters = value;
  }

  public String getParameters() {
    return parameters;
  }

  public String parametersTipText() {
    return PARAMETERS_TIP;
  }

  @OptionMetadata(displayName = "seed", description = SEED_TIP, displayOrder = 7,
      commandLineParamName = "S", commandLineParamSynopsis = "-S <num>")
  public void setSeed(int value) {
    seed = value;
  }

  public int getSeed() {
    return seed;
  }

  public String seedTipText() {
    return SEED_TIP;
  }
}
