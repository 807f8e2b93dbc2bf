<?xml version="1.0" encoding="UTF-8"?>
<!-- Only gathers what scripts/build_jars.py compiles against, and what the tests run in. Users need no Maven. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>lflc</groupId>
  <artifactId>lflc-weka-hosts</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <!-- Brings MULAN and its own Weka. -->
    <dependency>
      <groupId>net.sf.meka</groupId>
      <artifactId>meka</artifactId>
      <version>1.9.7</version>
    </dependency>
    <!-- A fixed compiler gives the same bytes on any machine, and runs without a JDK. -->
    <dependency>
      <groupId>org.eclipse.jdt</groupId>
      <artifactId>ecj</artifactId>
      <version>3.46.100</version>
    </dependency>
  </dependencies>
</project>
