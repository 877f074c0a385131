// Level, dry and empty. The map library finds the map by the name g_Map.

Engine.LoadLibrary("rmgen");

const HEIGHT_ABOVE_WATER_METRES = 5;

var g_Map = new RandomMap(HEIGHT_ABOVE_WATER_METRES, "grass1");
g_Map.ExportMap();
