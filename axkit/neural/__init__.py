"""The networks that axkit trains with torch. Each paper is whole in its folder: scar, matcha, sgr and tif.

`training` is shared by all, `nodes` holds the node classifiers, and `graphs` the parts of graph classifiers.
"""
