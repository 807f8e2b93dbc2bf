<?xml version="1.0" encoding="utf-8"?>
<labels xmlns="http://mulan.sourceforge.net/labels">
  <label name="top"></label>
  <label name="upper_right"></label>
  <label name="lower_right"></label>
  <label name="bottom"></label>
  <label name="lower_left"></label>
  <label name="upper_left"></label>
  <label name="middle"></label>
</labels>
