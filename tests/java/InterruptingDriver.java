import java.io.File;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import meka.classifiers.multilabel.MultiLabelClassifier;
import weka.core.Instances;

/**
 * FILE COMMAND SIGN: interrupts a fit once the file SIGN exists. Prints what the fit threw, waits for its worker to
 * end, and prints the scores of another fit.
 */
public class InterruptingDriver {
  public static void main(String[] arguments) throws Exception {
    Instances rows = Drivers.read(arguments[0]);
    FutureTask<Void> fit = new FutureTask<>(() -> {
      Drivers.classifier(arguments[1]).buildClassifier(rows);
      return null;
    });
    Thread thread = new Thread(fit);
    thread.start();
    while (!new File(arguments[2]).exists() && thread.isAlive()) {
      Thread.sleep(10);
    }
    ProcessHandle worker = ProcessHandle.current().children().findFirst().get();
    thread.interrupt();
    try {
      fit.get();
    } catch (ExecutionException error) {
      Drivers.printText(error.getCause());
    }
    worker.onExit().get();
    MultiLabelClassifier next = Drivers.classifier("LflcWeka -A mlknn");
    next.buildClassifier(rows);
    Drivers.printScores(next, rows);
  }
}
