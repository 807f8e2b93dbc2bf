package lflc.bridge;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import weka.classifiers.Classifier;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instances;
import weka.core.SparseInstance;
import weka.core.WekaPackageManager;

/** Rows that Python wrote into shared memory, as Weka instances. The layout is in bridge/rows.py. */
public final class Rows {
  /** Held here because Java forgets the level of a logger that nothing refers to. */
  private static Logger linearAlgebra;

  private Rows() {}

  /** Loads the user's Weka packages, without the warnings about native linear algebra. */
  public static synchronized void loadPackages() {
    linearAlgebra = Logger.getLogger("com.github.fommil");
    linearAlgebra.setLevel(Level.OFF);
    WekaPackageManager.loadPackages(false, false, false);
  }

  /** Attributes with the given numbers of nominal values (0 for numeric). The last is the class. */
  public static Instances header(int[] valueCounts) {
    ArrayList<Attribute> attributes = new ArrayList<>();
    for (int count : valueCounts) {
      // The first + on strings would link an invokedynamic call, which slows every start.
      String name = "x".concat(Integer.toString(attributes.size()));
      List<String> values = new ArrayList<>();
      while (values.size() < count) {
        values.add(Integer.toString(values.size()));
      }
      attributes.add(count == 0 ? new Attribute(name) : new Attribute(name, values));
    }
    Instances header = new Instances("label", attributes, 0);
    header.setClassIndex(valueCounts.length - 1);
    return header;
  }

  static DoubleBuffer doubles(ByteBuffer memory) {
    return memory.order(ByteOrder.nativeOrder()).asDoubleBuffer();
  }

  public static Instances read(Instances header, ByteBuffer memory) {
    return read(header, doubles(memory));
  }

  static Instances read(Instances header, DoubleBuffer in) {
    Garbage.collectIfPiledUp();
    int count = (int) in.get();
    boolean sparse = in.get() != 0;
    double[] classes = next(in, count);
    int width = header.classIndex();
    Instances rows = new Instances(header, count);
    double[] lengths = next(in, sparse ? count : 0);
    int stored = 0;
    for (double length : lengths) {
      stored += (int) length;
    }
    DoubleBuffer columns = in.slice();
    in.position(in.position() + stored);
    for (int row = 0; row < count; row++) {
      int length = sparse ? (int) lengths[row] : width;
      double[] values = new double[length + 1];
      in.get(values, 0, length);
      values[length] = classes[row];
      if (sparse) {
        int[] indices = new int[length + 1];
        for (int i = 0; i < length; i++) {
          indices[i] = (int) columns.get();
        }
        indices[length] = width;
        rows.add(new SparseInstance(1, values, indices, width + 1));
      } else {
        rows.add(new DenseInstance(1, values));
      }
    }
    return rows;
  }

  static double[] next(DoubleBuffer in, int count) {
    double[] values = new double[count];
    in.get(values);
    return values;
  }

  /** Each row's class probabilities, row after row. */
  public static double[] distributions(Classifier classifier, Instances rows) throws Exception {
    int classes = rows.numClasses();
    double[] result = new double[rows.size() * classes];
    // Weka's classifiers keep state in their filters while they predict.
    synchronized (classifier) {
      for (int row = 0; row < rows.size(); row++) {
        System.arraycopy(classifier.distributionForInstance(rows.get(row)), 0, result, row * classes, classes);
      }
    }
    return result;
  }
}
