"""These modules read, change and write a moses.ini and Moses's flags."""
