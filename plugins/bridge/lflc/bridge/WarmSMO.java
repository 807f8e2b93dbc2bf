package lflc.bridge;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import weka.classifiers.functions.SMO;
import weka.classifiers.functions.supportVector.PolyKernel;
import weka.core.Instances;

/**
 * Weka's SMO, linear and unnormalised, started from given multipliers instead of zeros. Only the start is
 * changed: the steps, the stopping rule and the model are Weka's own.
 */
public final class WarmSMO extends SMO {
  private static final long serialVersionUID = 1L;

  /**
   * Reads rows and then their multipliers from the memory, and writes back the weights and the bias.
   *
   * @return the steps that SMO took, or -1 if it needed more than maxSteps
   */
  public static long finish(Instances header, ByteBuffer memory, double c, long maxSteps) throws Exception {
    DoubleBuffer in = Rows.doubles(memory);
    Instances rows = Rows.read(header, in);
    Machine machine = new WarmSMO(rows, c).new Machine(Rows.next(in, rows.size()), maxSteps);
    machine.train(rows);
    Rows.doubles(memory).put(machine.weightsAndBias(rows.classIndex()));
    return machine.steps > maxSteps ? -1 : machine.steps;
  }

  private WarmSMO(Instances rows, double c) {
    m_C = c;
    m_classIndex = rows.classIndex();
    m_KernelIsLinear = true;
    m_checksTurnedOff = true;
  }

  /** Without the cache and the scan for unsupported values, each of which costs more than a warm fit. */
  private static final class LeanKernel extends PolyKernel {
    private static final long serialVersionUID = 1L;

    @Override
    public void buildKernel(Instances data) {
      setCacheSize(-1);
      initVars(data);
    }
  }

  private final class Machine extends BinarySMO {
    private static final long serialVersionUID = 1L;
    private final long maxSteps;
    private double[] start;
    private long steps;

    Machine(double[] start, long maxSteps) {
      this.start = start;
      this.maxSteps = maxSteps;
    }

    void train(Instances rows) throws Exception {
      setKernel(new LeanKernel());
      buildClassifier(rows, 0, 1, false, -1, 1);
    }

    double[] weightsAndBias(int width) {
      double[] model = new double[width + 1];
      for (int i = 0; i < m_sparseIndices.length; i++) {
        model[m_sparseIndices[i]] = m_sparseWeights[i];
      }
      model[width] = -m_b;
      return model;
    }

    /** The first call comes after Weka has set up its cold start, and before it has used it. */
    @Override
    protected boolean examineExample(int row) throws Exception {
      if (start != null) {
        install(start);
        start = null;
      }
      return super.examineExample(row);
    }

    @Override
    protected boolean takeStep(int first, int second, double error) throws Exception {
      boolean moved = steps <= maxSteps && super.takeStep(first, second, error);
      steps += moved ? 1 : 0;
      return moved;
    }

    private void install(double[] alpha) throws Exception {
      for (int i = 0; i < alpha.length; i++) {
        if (alpha[i] > 0) {
          m_alpha[i] = alpha[i];
          m_supportVectors.insert(i);
          (m_class[i] > 0 ? m_I1 : m_I4).delete(i);
          (alpha[i] < m_C ? m_I0 : m_class[i] > 0 ? m_I3 : m_I2).insert(i);
          weka.core.Instance row = m_data.instance(i);
          for (int p = 0; p < row.numValues(); p++) {
            m_weights[row.index(p)] += m_class[i] * alpha[i] * row.valueSparse(p);
          }
        }
      }
      m_bUp = Double.MAX_VALUE;
      m_bLow = -Double.MAX_VALUE;
      for (int i = 0; i < alpha.length; i++) {
        // Weka's first sweep brings in the rows at zero, once each threshold has a row behind it.
        if (alpha[i] == 0 && (m_class[i] > 0 ? m_bUp < Double.MAX_VALUE : m_bLow > -Double.MAX_VALUE)) {
          continue;
        }
        m_errors[i] = SVMOutput(i, m_data.instance(i)) + m_b - m_class[i];
        if (!m_I3.contains(i) && !m_I4.contains(i) && m_errors[i] < m_bUp) {
          m_bUp = m_errors[i];
          m_iUp = i;
        }
        if (!m_I1.contains(i) && !m_I2.contains(i) && m_errors[i] > m_bLow) {
          m_bLow = m_errors[i];
          m_iLow = i;
        }
      }
    }
  }
}
