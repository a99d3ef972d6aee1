<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- One core on each of 1024 hosts, so that every message crosses the network. -->
<platform version="4.1">
  <cluster id="cluster" prefix="host" suffix="" radical="0-1023" speed="1Gf" bw="10GBps" lat="2us"/>
</platform>
