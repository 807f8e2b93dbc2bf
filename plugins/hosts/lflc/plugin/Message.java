package lflc.plugin;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;

/** A request to the worker. docs/java.md has the protocol. */
final class Message {
  static final int PROTOCOL = 0x4C464C02;

  private final String operation;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final DataOutputStream out = new DataOutputStream(bytes);

  Message(String operation, String modelId) throws IOException {
    this.operation = operation;
    text(operation).text(modelId);
  }

  /** Whether the answer may take long enough for a user to want to stop it. */
  boolean isSlow() {
    return operation.equals("fit") || operation.equals("measure");
  }

  Message blob(byte[] content) throws IOException {
    out.writeInt(content.length);
    out.write(content);
    return this;
  }

  Message text(String text) throws IOException {
    return blob(text.getBytes(StandardCharsets.UTF_8));
  }

  Message texts(String... texts) throws IOException {
    out.writeInt(texts.length);
    for (String text : texts) {
      text(text);
    }
    return this;
  }

  Message attributes(Instances header) throws IOException {
    out.writeInt(header.numAttributes());
    for (int column = 0; column < header.numAttributes(); column++) {
      Attribute attribute = header.attribute(column);
      if (attribute.isRelationValued()) {
        throw new IOException("lflc-weka does not support the relational attribute " + attribute.name());
      }
      String[] values = new String[attribute.isNominal() ? attribute.numValues() : 0];
      for (int i = 0; i < values.length; i++) {
        values[i] = attribute.value(i);
      }
      text(attribute.name()).text(Attribute.typeToString(attribute)).texts(values);
    }
    return this;
  }

  /** Writes the numbers that are not zero and then the texts, and nothing at all of the columns marked as withheld. */
  Message rows(List<Instance> rows, Instances header, boolean[] withheld) throws IOException {
    int room = 0;
    for (Instance row : rows) {
      room = Math.addExact(room, row.numValues());
    }
    ByteBuffer lengths = ByteBuffer.allocate(4 * rows.size());
    ByteBuffer weights = ByteBuffer.allocate(8 * rows.size());
    ByteBuffer columns = ByteBuffer.allocate(Math.multiplyExact(4, room));
    ByteBuffer values = ByteBuffer.allocate(Math.multiplyExact(8, room));
    for (Instance row : rows) {
      int before = columns.position();
      for (int p = 0; p < row.numValues(); p++) {
        int column = row.index(p);
        if (!withheld[column] && row.valueSparse(p) != 0 && !header.attribute(column).isString()) {
          columns.putInt(column);
          values.putDouble(row.valueSparse(p));
        }
      }
      lengths.putInt((columns.position() - before) / 4);
      weights.putDouble(row.weight());
    }
    for (ByteBuffer part : new ByteBuffer[] {lengths, weights, columns, values}) {
      out.writeInt(part.position());
      out.write(part.array(), 0, part.position());
    }
    return strings(rows, header, withheld);
  }

  /** Writes each string attribute's texts, since a row holds only their indices. A missing text is empty. */
  private Message strings(List<Instance> rows, Instances header, boolean[] withheld) throws IOException {
    for (int column = 0; column < header.numAttributes(); column++) {
      if (!header.attribute(column).isString()) {
        continue;
      }
      for (Instance row : rows) {
        text(withheld[column] || row.isMissing(column) ? "" : row.stringValue(column));
      }
    }
    return this;
  }

  void send(DataOutputStream pipe) throws IOException {
    pipe.writeInt(PROTOCOL);
    pipe.writeInt(bytes.size());
    bytes.writeTo(pipe);
    pipe.flush();
  }
}
