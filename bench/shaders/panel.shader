@from glyphs
@pixel
result = v1;
