<?xml version="1.0" encoding="UTF-8"?>
<tileset name="parts" tilewidth="16" tileheight="16" tilecount="4" columns="4">
 <image source="parts.png" width="64" height="16"/>
 <tile id="1" type="slope">
  <objectgroup>
   <object id="1" x="0" y="16"><polygon points="0,0 16,0 16,-8"/></object>
  </objectgroup>
 </tile>
 <tile id="2" type="crate">
  <properties>
   <property name="weight" type="int" value="1"/>
   <property name="wood" value="oak"/>
  </properties>
 </tile>
 <tile id="3">
  <objectgroup><object id="1" x="0" y="0" width="16" height="16"/></objectgroup>
 </tile>
</tileset>
