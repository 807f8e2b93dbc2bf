"""LLSF and its successors: penalised least squares, solved by one accelerated proximal method."""
