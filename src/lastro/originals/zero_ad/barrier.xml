<?xml version="1.0" encoding="utf-8"?>
<!-- Ground that nobody can walk on. The size, in metres, is filled in for each run. -->
<Entity>
  <Obstruction>
    <Static width="{width}" depth="{depth}"/>
    <Active>true</Active>
    <BlockMovement>true</BlockMovement>
    <BlockPathfinding>true</BlockPathfinding>
    <BlockFoundation>true</BlockFoundation>
    <BlockConstruction>true</BlockConstruction>
    <DeleteUponConstruction>false</DeleteUponConstruction>
    <DisableBlockMovement>false</DisableBlockMovement>
    <DisableBlockPathfinding>false</DisableBlockPathfinding>
  </Obstruction>
  <Position>
    <Anchor>upright</Anchor>
    <Altitude>0</Altitude>
    <Floating>false</Floating>
    <FloatDepth>0</FloatDepth>
    <TurnRate>1</TurnRate>
  </Position>
</Entity>
