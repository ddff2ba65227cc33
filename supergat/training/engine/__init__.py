"""The epoch, the loop around it, and the devices that they run on."""
