package lflc.baseline;

import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.core.Instance;
import weka.core.Instances;

final class MekaBaseline extends Baseline {
  private static final long serialVersionUID = 1L;

  private final Classifier classifier;

  MekaBaseline(String commandLine) throws Exception {
    classifier = classifier(commandLine);
  }

  @Override
  int[][] train(Instances rows, int labels) throws Exception {
    rows.setClassIndex(labels);
    classifier.buildClassifier(rows);
    return new int[0][];
  }

  @Override
  double[] predict(Instance row, int labels) throws Exception {
    row.dataset().setClassIndex(labels);
    double[] result = Arrays.copyOf(classifier.distributionForInstance(row), 2 * labels);
    for (int label = 0; label < labels; label++) {
      result[labels + label] = result[label] >= 0.5 ? 1 : 0;
    }
    return result;
  }
}
