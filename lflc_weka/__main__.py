from lflc_weka.cli.launch import launch

launch()
