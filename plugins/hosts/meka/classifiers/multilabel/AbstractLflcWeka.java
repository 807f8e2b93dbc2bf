package meka.classifiers.multilabel;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import lflc.plugin.Citation;
import lflc.plugin.Model;
import lflc.plugin.Weights;
import weka.classifiers.Classifier;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Option;
import weka.core.OptionMetadata;
import weka.core.Randomizable;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformationHandler;
import weka.core.Utils;
import weka.core.WeightedInstancesHandler;
import weka.gui.ProgrammaticProperty;

/**
 * What the MEKA classifiers share. The learning happens in a Python worker.
 *
 * <p>MEKA's meta-classifiers accept only a ProblemTransformationMethod. Its classifier object cannot cross to Python,
 * so the base learner is kept as a command line, and the inherited m_Classifier is never trained.
 */
public abstract class AbstractLflcWeka extends ProblemTransformationMethod
    implements MultiLabelClassifierThreaded, Randomizable, TechnicalInformationHandler, WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;
  private static final String BASE_TIP = "The base learner: smo, native, or a Weka command line.";
  private static final String PARAMETERS_TIP = "Further parameters, as NAME=VALUE between spaces.";
  private static final String SEED_TIP = "The random seed.";
  private static final String DEBUG_FLAG = "output-debug-info";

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
  public TechnicalInformation getTechnicalInformation() {
    return Citation.of(algorithmName());
  }

  @Override
  public Capabilities getCapabilities() {
    Capabilities capabilities = new Capabilities(this);
    capabilities.disableAll();
    capabilities.enable(Capability.NOMINAL_ATTRIBUTES);
    capabilities.enable(Capability.NUMERIC_ATTRIBUTES);
    capabilities.enable(Capability.DATE_ATTRIBUTES);
    capabilities.enable(Capability.STRING_ATTRIBUTES);
    capabilities.enable(Capability.MISSING_VALUES);
    capabilities.enable(Capability.BINARY_CLASS);
    capabilities.enable(Capability.MISSING_CLASS_VALUES);
    return capabilities;
  }

  @Override
  public void buildClassifier(Instances training) throws Exception {
    model = null;
    String[] settings = {algorithmName(), base, Integer.toString(seed), ownParameters() + " " + parameters};
    model = new Model(Weights.whole(training, seed), settings, "find", Integer.toString(training.classIndex()), "");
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
  public String toString() {
    return model == null ? algorithmName() + ": No model built yet." : model.toString();
  }

  @Override
  public String getModel() {
    return model == null ? "" : model.toString();
  }

  @Override
  public Enumeration<Option> listOptions() {
    List<Option> options = Option.listOptionsForClassHierarchy(getClass(), AbstractLflcWeka.class);
    options.add(new Option("\tA Weka base learner in place of -B, with its options after --.", "W", 1, "-W <class>"));
    options.add(new Option("\tPrint MEKA's progress.", DEBUG_FLAG, 0, "-" + DEBUG_FLAG));
    return Collections.enumeration(options);
  }

  @Override
  public void setOptions(String[] options) throws Exception {
    boolean namesClassifier = Utils.getOptionPos('W', options) >= 0;
    boolean namesBase = Utils.getOptionPos('B', options) >= 0;
    if (namesClassifier && namesBase) {
      throw new IllegalArgumentException("Give the base learner by -B or by -W, not both.");
    }
    String previousBase = base;
    super.setOptions(options);
    if (!namesClassifier && !namesBase) {
      // Without -W, the inherited method has set its own default classifier.
      base = previousBase;
    }
  }

  /** Sets the base learner. The editor hides this property, since it shows the base as text. */
  @Override
  @ProgrammaticProperty
  public void setClassifier(Classifier classifier) {
    super.setClassifier(classifier);
    base = Utils.toCommandLine(classifier);
  }

  @Override
  @ProgrammaticProperty
  public Classifier getClassifier() {
    return super.getClassifier();
  }

  @Override
  public String[] getOptions() {
    List<String> options = new ArrayList<>(Arrays.asList(Option.getOptionsForHierarchy(this, AbstractLflcWeka.class)));
    if (getDebug()) {
      options.add("-" + DEBUG_FLAG);
    }
    return options.toArray(new String[0]);
  }

  @Override
  public void preExecution() {
    // The inherited method only passes the call on to m_Classifier.
  }

  @Override
  public void postExecution() {
    // As preExecution.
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
