package weka.experiment;

import java.util.Arrays;
import java.util.Enumeration;
import lflc.plugin.Model;
import weka.core.Instances;
import weka.core.Option;
import weka.core.OptionHandler;
import weka.core.OptionMetadata;
import weka.core.Utils;

/**
 * Runs a learner of lflc-weka in Weka's Experimenter. As a plain Classifier it would be given the other labels as
 * features, and be scored on one.
 */
public class MultiLabelSplitEvaluator implements SplitEvaluator, OptionHandler {
  private static final long serialVersionUID = 1L;
  private static final String[] MEASURES = {
    "Hamming_loss", "Ranking_loss", "One_error", "Coverage", "Average_precision", "Macro_auc"
  };
  private static final String[] FACTS = {
    "Number_of_training_instances", "Number_of_testing_instances", "Elapsed_Time_training", "Elapsed_Time_testing"
  };
  private static final String ALGORITHM_TIP = "A name that `lflc algorithms` lists, module:Class or file.py:Class.";
  private static final String BASE_TIP = "The base learner: smo, native, or a Weka command line.";
  private static final String PARAMETERS_TIP = "Further parameters, as NAME=VALUE between spaces.";
  private static final String SEED_TIP = "The random seed.";
  private static final String LABELS_TIP = "MEKA's label count (first N, or last -N), if the relation has none.";
  private static final String XML_TIP = "MULAN's label file, or a folder with one for each data set.";

  private String algorithm = "lflc";
  private String base = "smo";
  private String parameters = "";
  private int seed = 1;
  private String labels = "";
  private String xml = "";
  private String lastResult = "";

  public String globalInfo() {
    return "Trains a multi-label learner of lflc-weka, and records the six measures of its papers.";
  }

  @Override
  public Object[] getResult(Instances training, Instances test) throws Exception {
    long start = System.nanoTime();
    String[] settings = {algorithm, base, Integer.toString(seed), parameters};
    Model model = new Model(training, settings, "find", labels, xml);
    long trained = System.nanoTime();
    double[] measures = model.measure(test, MEASURES);
    double[] facts = {training.size(), test.size(), (trained - start) / 1e9, (System.nanoTime() - trained) / 1e9};
    Object[] result = new Object[MEASURES.length + FACTS.length];
    for (int i = 0; i < result.length; i++) {
      double value = i < MEASURES.length ? measures[i] : facts[i - MEASURES.length];
      result[i] = Double.isNaN(value) ? null : Double.valueOf(value);
    }
    lastResult = Arrays.toString(getResultNames()) + "\n" + Arrays.toString(result);
    return result;
  }

  @Override
  public String[] getResultNames() {
    String[] names = Arrays.copyOf(MEASURES, MEASURES.length + FACTS.length);
    System.arraycopy(FACTS, 0, names, MEASURES.length, FACTS.length);
    return names;
  }

  @Override
  public Object[] getResultTypes() {
    Object[] types = new Object[MEASURES.length + FACTS.length];
    Arrays.fill(types, Double.valueOf(0));
    return types;
  }

  @Override
  public String[] getKeyNames() {
    return new String[] {"Scheme", "Scheme_options", "Scheme_version_ID"};
  }

  @Override
  public Object[] getKeyTypes() {
    return new Object[] {"", "", ""};
  }

  @Override
  public Object[] getKey() {
    String changed = (base.equals("smo") ? "" : "base=" + Utils.quote(base)) + (seed == 1 ? "" : " random_state=" + seed);
    return new Object[] {algorithm, (parameters + " " + changed.trim()).trim(), "1"};
  }

  @Override
  public String getRawResultOutput() {
    return lastResult;
  }

  @Override
  public void setAdditionalMeasures(String[] names) {
    // These learners have none.
  }

  @Override
  public Enumeration<Option> listOptions() {
    return Option.listOptionsForClass(MultiLabelSplitEvaluator.class).elements();
  }

  @Override
  public String[] getOptions() {
    return Option.getOptions(this, MultiLabelSplitEvaluator.class);
  }

  @Override
  public void setOptions(String[] options) throws Exception {
    Option.setOptions(options, this, MultiLabelSplitEvaluator.class);
    Utils.checkForRemainingOptions(options);
  }

  @Override
  public String toString() {
    return "MultiLabelSplitEvaluator " + Utils.joinOptions(getOptions());
  }

  @OptionMetadata(displayName = "algorithm", description = ALGORITHM_TIP, displayOrder = 1,
      commandLineParamName = "A", commandLineParamSynopsis = "-A <text>")
  public void setAlgorithm(String value) {
    algorithm = value;
  }

  public String getAlgorithm() {
    return algorithm;
  }

  public String algorithmTipText() {
    return ALGORITHM_TIP;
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

  @OptionMetadata(displayName = "labels", description = LABELS_TIP, displayOrder = 2,
      commandLineParamName = "C", commandLineParamSynopsis = "-C <text>")
  public void setLabels(String value) {
    labels = value;
  }

  public String getLabels() {
    return labels;
  }

  public String labelsTipText() {
    return LABELS_TIP;
  }

  @OptionMetadata(displayName = "xml", description = XML_TIP, displayOrder = 3,
      commandLineParamName = "X", commandLineParamSynopsis = "-X <text>")
  public void setXml(String value) {
    xml = value;
  }

  public String getXml() {
    return xml;
  }

  public String xmlTipText() {
    return XML_TIP;
  }
}
