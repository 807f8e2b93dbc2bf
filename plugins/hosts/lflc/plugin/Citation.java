package lflc.plugin;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformation.Type;

/** A learner's paper. Python is asked, since each learner declares its own. */
public final class Citation {
  private Citation() {}

  public static TechnicalInformation of(String algorithm) {
    try {
      return read(Worker.call(new Message("cite", "").text(algorithm), null));
    } catch (IOException error) {
      // Weka's interface allows no checked exception, and its editors would not survive another.
      TechnicalInformation unknown = new TechnicalInformation(Type.MISC);
      unknown.setValue(Field.AUTHOR, algorithm);
      unknown.setValue(Field.TITLE, error.getMessage());
      return unknown;
    }
  }

  /** The reply has BibTeX's kind of entry, and then each field's name and value. */
  private static TechnicalInformation read(ByteBuffer reply) {
    TechnicalInformation paper = new TechnicalInformation(Type.valueOf(nextName(reply)));
    while (reply.hasRemaining()) {
      Field field = Field.valueOf(nextName(reply));
      paper.setValue(field, Worker.nextText(reply));
    }
    return paper;
  }

  private static String nextName(ByteBuffer reply) {
    return Worker.nextText(reply).toUpperCase(Locale.ROOT);
  }
}
