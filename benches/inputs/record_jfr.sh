#!/bin/sh
# Records a large flight recording in half a minute: G1 with the JDK's profile settings, plus an
# event and a stack trace for each of a great many tiny allocation buffers. Needs JDK 17 or later.
#
# Usage: record_jfr.sh big.jfr [SECONDS]
set -eu

noisy='jdk.ObjectAllocationInNewTLAB#enabled=true,jdk.ObjectAllocationOutsideTLAB#enabled=true'
private='jdk.InitialEnvironmentVariable#enabled=false,jdk.SystemProcess#enabled=false'
java -Xlog:jfr+startup=off -Xmx256m -XX:+UseG1GC -XX:TLABSize=2k -XX:-ResizeTLAB \
    -XX:FlightRecorderOptions:memorysize=200m \
    "-XX:StartFlightRecording:filename=$1,maxsize=0,settings=profile,$noisy,$private" \
    "$(dirname "$0")/../../workloads/jvm/Churn.java" steady rate=600 "seconds=${2:-30}"
