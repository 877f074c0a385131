"""Units inside others: transports, the fortress, and air bases."""
