"""The steps of the map generator that only a map with a sea has."""
