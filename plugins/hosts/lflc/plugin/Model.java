package lflc.plugin;

import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;

/** A learner trained in Python. It holds the model file's bytes, so it serialises and reloads in any JVM. */
public final class Model implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String id = UUID.randomUUID().toString();
  private final Instances header;
  private final boolean[] isLabel;
  private final int labelCount;
  private final byte[] file;
  private transient Instances checkedHeader;

  /**
   * Trains.
   *
   * @param settings the algorithm, the base learner, the seed, then parameters as NAME=VALUE between spaces
   * @param labels how the labels are found: "columns" and their indices, or "find", a count and an XML path
   */
  public Model(Instances training, String[] settings, String... labels) throws IOException {
    header = training.stringFreeStructure();
    isLabel = new boolean[training.numAttributes()];
    Message request = new Message("fit", id).texts(settings).texts(labels).text(training.relationName());
    boolean[] nothingWithheld = new boolean[isLabel.length];
    ByteBuffer reply = call(request.attributes(header).rows(training, header, nothingWithheld));
    labelCount = reply.getInt();
    for (int label = 0; label < labelCount; label++) {
      isLabel[reply.getInt()] = true;
    }
    file = new byte[reply.remaining()];
    reply.get(file);
  }

  /** The way to name labels by their columns. */
  public static String[] columns(int... indices) {
    String[] labels = new String[indices.length + 1];
    labels[0] = "columns";
    for (int i = 0; i < indices.length; i++) {
      labels[i + 1] = Integer.toString(indices[i]);
    }
    return labels;
  }

  /** For each row, the probabilities and then the 0/1 decisions, in column order. The row's labels are not sent. */
  public double[][][] predict(List<Instance> rows) throws IOException {
    for (Instance row : rows) {
      check(row);
    }
    ByteBuffer reply = call(new Message("predict", id).rows(rows, header, isLabel));
    double[][][] predictions = new double[rows.size()][2][labelCount];
    for (double[][] prediction : predictions) {
      for (double[] part : prediction) {
        for (int label = 0; label < labelCount; label++) {
          part[label] = reply.getDouble();
        }
      }
    }
    return predictions;
  }

  public double[][] predict(Instance row) throws IOException {
    return predict(List.of(row))[0];
  }

  /** The named measures. The features go to the learner, and the labels, sent apart, only to the scoring. */
  public double[] measure(Instances test, String... names) throws IOException {
    boolean[] isFeature = new boolean[isLabel.length];
    for (int column = 0; column < isLabel.length; column++) {
      isFeature[column] = !isLabel[column];
    }
    Message request = new Message("measure", id).texts(names).attributes(test);
    double[] values = new double[names.length];
    call(request.rows(test, test, isLabel).rows(test, test, isFeature)).asDoubleBuffer().get(values);
    return values;
  }

  /** The learner, its data and its label trees, for people to read. */
  @Override
  public String toString() {
    try {
      return Worker.nextText(call(new Message("describe", id)));
    } catch (IOException error) {
      return "The model cannot be described: " + error.getMessage();
    }
  }

  private void check(Instance row) throws IOException {
    if (row.numAttributes() != isLabel.length) {
      throw new IOException("The row has " + row.numAttributes() + " attributes, but training had " + isLabel.length);
    }
    Instances other = row.dataset();
    for (int column = 0; other != null && other != checkedHeader && column < isLabel.length; column++) {
      Attribute trained = header.attribute(column);
      String difference = isLabel[column] || trained.isString() ? null : trained.equalsMsg(other.attribute(column));
      if (difference != null) {
        throw new IOException("Attribute " + (column + 1) + " is not as it was in training: " + difference);
      }
    }
    checkedHeader = other;
  }

  private ByteBuffer call(Message request) throws IOException {
    return Worker.call(request, this);
  }

  Message loadingRequest() throws IOException {
    return new Message("load", id).attributes(header).blob(file);
  }
}
