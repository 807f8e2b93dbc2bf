from lflc_weka.learners.label_specific import LIFT


class LFLCPlus(LIFT):
    pass
