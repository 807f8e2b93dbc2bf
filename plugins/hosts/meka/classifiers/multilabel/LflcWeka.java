package meka.classifiers.multilabel;

import weka.core.OptionMetadata;

/** Any learner of lflc-weka, by name. */
public class LflcWeka extends AbstractLflcWeka {
  private static final long serialVersionUID = 1L;
  private static final String ALGORITHM_TIP = "A name that `lflc algorithms` lists, module:Class or file.py:Class.";

  private String algorithm = "lflc";

  public static void main(String[] arguments) {
    runClassifier(new LflcWeka(), arguments);
  }

  @Override
  public String globalInfo() {
    return "Any learner of lflc-weka, by name.";
  }

  @Override
  protected String algorithmName() {
    return algorithm;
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
}
