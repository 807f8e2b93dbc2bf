package lflc.plugin;

import java.io.IOException;
import java.nio.ByteBuffer;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformation.Type;

/** A learner's paper. Python is asked, since each learner declares its own. */
public final class Citation {
  private static final Field[] FIELDS = {Field.AUTHOR, Field.TITLE, Field.HOWPUBLISHED, Field.YEAR};

  private Citation() {}

  public static TechnicalInformation of(String algorithm) {
    TechnicalInformation paper = new TechnicalInformation(Type.MISC);
    try {
      ByteBuffer reply = Worker.call(new Message("cite", "").text(algorithm), null);
      for (Field field : FIELDS) {
        paper.setValue(field, Worker.nextText(reply));
      }
    } catch (IOException error) {
      // Weka's interface allows no checked exception, and its editors would not survive another.
      paper.setValue(Field.TITLE, algorithm);
      paper.setValue(Field.NOTE, error.getMessage());
    }
    return paper;
  }
}
