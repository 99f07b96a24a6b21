<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="garden" tilewidth="16" tileheight="16" tilecount="16" columns="8">
 <image source="art-tiles.png" width="128" height="32"/>
 <tile id="4" type="water">
  <animation>
   <frame tileid="4" duration="260"/>
   <frame tileid="5" duration="260"/>
   <frame tileid="6" duration="260"/>
   <frame tileid="7" duration="260"/>
  </animation>
 </tile>
</tileset>
