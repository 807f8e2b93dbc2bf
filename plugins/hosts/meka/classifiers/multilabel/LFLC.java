package meka.classifiers.multilabel;

import weka.core.OptionMetadata;

/** Label-specific features via label correlations (Wang, Liang, Sun, Chen and Deng, 2023). */
public class LFLC extends LIFT {
  private static final long serialVersionUID = 1L;
  private static final String TREES_TIP = "How many rootings of the correlation tree are averaged.";
  private static final String ANCESTORS_TIP = "How a label uses its ancestors: marginal, predicted or observed.";

  private int trees = 3;
  private String ancestors = "marginal";

  public static void main(String[] arguments) {
    runClassifier(new LFLC(), arguments);
  }

  @Override
  public String globalInfo() {
    return "Label-specific features via label correlations (Wang, Liang, Sun, Chen and Deng, 2023).";
  }

  @Override
  protected String algorithmName() {
    return "lflc";
  }

  @Override
  protected String ownParameters() {
    return super.ownParameters() + " n_trees=" + trees + " ancestors=" + ancestors;
  }

  @OptionMetadata(displayName = "trees", description = TREES_TIP, displayOrder = 2,
      commandLineParamName = "trees", commandLineParamSynopsis = "-trees <num>")
  public void setTrees(int value) {
    trees = value;
  }

  public int getTrees() {
    return trees;
  }

  public String treesTipText() {
    return TREES_TIP;
  }

  @OptionMetadata(displayName = "ancestors", description = ANCESTORS_TIP, displayOrder = 3,
      commandLineParamName = "ancestors", commandLineParamSynopsis = "-ancestors <text>")
  public void setAncestors(String value) {
    ancestors = value;
  }

  public String getAncestors() {
    return ancestors;
  }

  public String ancestorsTipText() {
    return ANCESTORS_TIP;
  }
}
