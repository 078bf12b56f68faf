"""The benchmark of hmmc beside other HMM tools. `benches/run` installs them and starts it."""
