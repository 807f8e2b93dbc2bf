import meka.classifiers.multilabel.AbstractLflcWeka;
import mulan.classifier.lflc.LflcWekaLearner;
import weka.core.Capabilities.Capability;

/** FILE: prints citations, capabilities, and LFLC's description before and after training. */
public class DescribingDriver {
  public static void main(String[] arguments) throws Exception {
    for (String command : new String[] {"LFLC", "LIFT", "LflcWeka -A mlknn"}) {
      Drivers.printText(((AbstractLflcWeka) Drivers.classifier(command)).getTechnicalInformation());
    }
    Drivers.printText(new LflcWekaLearner("lift", "").getTechnicalInformation());
    AbstractLflcWeka classifier = (AbstractLflcWeka) Drivers.classifier("LFLC");
    System.out.println(classifier.getCapabilities().handles(Capability.BINARY_CLASS));
    System.out.println(classifier.getCapabilities().handles(Capability.NUMERIC_CLASS));
    Drivers.printText(classifier);
    classifier.buildClassifier(Drivers.read(arguments[0]));
    Drivers.printText(classifier);
  }
}
