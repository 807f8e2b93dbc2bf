"""The linear SVM solver and its calibration."""
