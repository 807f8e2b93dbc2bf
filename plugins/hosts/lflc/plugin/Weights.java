package lflc.plugin;

import java.util.Random;
import weka.core.Instance;
import weka.core.Instances;

/** The learners read a weight as a number of copies, but some of MEKA's meta-classifiers, such as EM, set fractions. */
public final class Weights {
  private Weights() {}

  /**
   * The rows themselves if all their weights are whole. Otherwise a systematic resample of as many rows: each is drawn
   * in proportion to its weight, to within one copy, so equal weights give every row once.
   */
  public static Instances whole(Instances rows, int seed) {
    if (areWhole(rows)) {
      return rows;
    }
    double copiesPerWeight = rows.size() / rows.sumOfWeights();
    double owed = new Random(seed).nextDouble();
    Instances sample = new Instances(rows, rows.size());
    for (Instance row : rows) {
      if (!(row.weight() >= 0) || Double.isInfinite(row.weight())) {
        throw new IllegalArgumentException("lflc-weka cannot train on a row of weight " + row.weight());
      }
      owed += row.weight() * copiesPerWeight;
      double copies = Math.floor(owed);
      owed -= copies;
      if (copies > 0) {
        sample.add(row);
        sample.lastInstance().setWeight(copies);
      }
    }
    return sample;
  }

  private static boolean areWhole(Instances rows) {
    for (Instance row : rows) {
      if (row.weight() != Math.rint(row.weight())) {
        return false;
      }
    }
    return true;
  }
}
