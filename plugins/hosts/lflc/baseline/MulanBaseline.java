package lflc.baseline;

import java.lang.reflect.Field;
import java.util.Arrays;
import mulan.classifier.MultiLabelLearner;
import mulan.classifier.MultiLabelOutput;
import mulan.classifier.lazy.MLkNN;
import mulan.classifier.meta.HOMER;
import mulan.classifier.meta.HierarchyBuilder;
import mulan.classifier.meta.RAkEL;
import mulan.classifier.transformation.BinaryRelevance;
import mulan.classifier.transformation.CalibratedLabelRanking;
import mulan.classifier.transformation.ClassifierChain;
import mulan.classifier.transformation.EnsembleOfClassifierChains;
import mulan.classifier.transformation.LabelPowerset;
import mulan.data.LabelNodeImpl;
import mulan.data.LabelsMetaDataImpl;
import mulan.data.MultiLabelInstances;
import weka.classifiers.Classifier;
import weka.core.Instance;
import weka.core.Instances;

final class MulanBaseline extends Baseline {
  private static final long serialVersionUID = 1L;

  private final MultiLabelLearner learner;

  MulanBaseline(String name, String baseCommandLine, int labels) throws Exception {
    learner = create(name, classifier(baseCommandLine), labels);
  }

  /** The settings are those of MULAN's own default constructors, but for the base learner. */
  private static MultiLabelLearner create(String name, Classifier base, long labels) {
    return switch (name) {
      case "br" -> new BinaryRelevance(base);
      case "cc" -> new ClassifierChain(base);
      case "clr" -> new CalibratedLabelRanking(base);
      case "ecc" -> new EnsembleOfClassifierChains(base, 10, true, true);
      case "homer" -> new HOMER(new BinaryRelevance(base), 3, HierarchyBuilder.Method.BalancedClustering);
      case "lp" -> new LabelPowerset(base);
      case "rakel" -> {
        long triples = labels * (labels - 1) * (labels - 2) / 6;
        yield new RAkEL(new LabelPowerset(base), (int) Math.min(2 * labels, triples), 3);
      }
      case "mlknn" -> new MLkNN(10, 1.0);
      default -> throw new IllegalArgumentException("Unknown MULAN learner " + name);
    };
  }

  @Override
  int[][] train(Instances rows, int labels) throws Exception {
    LabelsMetaDataImpl names = new LabelsMetaDataImpl();
    for (int label = 0; label < labels; label++) {
      names.addRootNode(new LabelNodeImpl("y" + label));
    }
    learner.build(new MultiLabelInstances(rows, names));
    if (!(learner instanceof RAkEL)) {
      return new int[0][];
    }
    // MULAN has no accessor for the subsets, and the cross-check needs the same ones.
    Field subsets = RAkEL.class.getDeclaredField("classIndicesPerSubset");
    subsets.setAccessible(true);
    return (int[][]) subsets.get(learner);
  }

  @Override
  double[] predict(Instance row, int labels) throws Exception {
    MultiLabelOutput output = learner.makePrediction(row);
    double[] result = Arrays.copyOf(output.getConfidences(), 2 * labels);
    for (int label = 0; label < labels; label++) {
      result[labels + label] = output.getBipartition()[label] ? 1 : 0;
    }
    return result;
  }
}
