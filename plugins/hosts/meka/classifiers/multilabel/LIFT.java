package meka.classifiers.multilabel;

import weka.core.OptionMetadata;

/** Multi-label learning with label-specific features (Zhang and Wu, 2015). */
public class LIFT extends AbstractLflcWeka {
  private static final long serialVersionUID = 1L;
  private static final String RATIO_TIP = "Clusters on each side, as a share of the smaller side's rows.";

  private double ratio = 0.1;

  public static void main(String[] arguments) {
    runClassifier(new LIFT(), arguments);
  }

  @Override
  public String globalInfo() {
    return "Multi-label learning with label-specific features (Zhang and Wu, 2015).";
  }

  @Override
  protected String algorithmName() {
    return "lift";
  }

  @Override
  protected String ownParameters() {
    return "ratio=" + ratio;
  }

  @OptionMetadata(displayName = "ratio", description = RATIO_TIP, displayOrder = 1,
      commandLineParamName = "ratio", commandLineParamSynopsis = "-ratio <num>")
  public void setRatio(double value) {
    ratio = value;
  }

  public double getRatio() {
    return ratio;
  }

  public String ratioTipText() {
    return RATIO_TIP;
  }
}
