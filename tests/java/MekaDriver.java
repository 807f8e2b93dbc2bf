import java.util.Arrays;
import meka.classifiers.multilabel.MultiLabelClassifier;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SerializedObject;
import weka.core.Utils;

/** FILE COMMAND: prints whether the options survive a copy, the scores before and after an accident, and the worker. */
public class MekaDriver {
  public static void main(String[] arguments) throws Exception {
    Instances rows = Drivers.read(arguments[0]);
    MultiLabelClassifier first = Drivers.classifier(arguments[1]);
    String options = Utils.joinOptions(first.getOptions());
    MultiLabelClassifier learner = Drivers.classifier(first.getClass().getSimpleName() + " " + options);
    System.out.println(Arrays.equals(first.getOptions(), learner.getOptions()));
    learner.buildClassifier(rows);
    Drivers.printScores(learner, rows);

    for (ProcessHandle worker : ProcessHandle.current().children().toArray(ProcessHandle[]::new)) {
      worker.destroyForcibly();
      worker.onExit().get();
    }
    Thread.sleep(200);
    for (Instance row : rows) {
      for (int label = 0; label < rows.classIndex(); label++) {
        row.setValue(label, 1 - row.value(label));
      }
    }
    Drivers.printScores((MultiLabelClassifier) new SerializedObject(learner).getObject(), rows);
    System.out.println(ProcessHandle.current().children().findFirst().get().pid());
    Runtime.getRuntime().halt(0);
  }
}
