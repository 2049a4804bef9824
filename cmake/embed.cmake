# Compiles files into the program. Run as a script, it writes OUTPUT from FILES, which are pairs of a
# name and a path with commas between them.

string(REPLACE "," ";" pairs "${FILES}")
set(entries "")
while(pairs)
  list(POP_FRONT pairs name path)
  file(READ ${path} bytes HEX)
  file(SIZE ${path} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "      {\"${name}\", {\"${bytes}\", ${size}}},\n")
endwhile()
file(WRITE ${OUTPUT} "#include \"io/embedded.hpp\"

const fdsolve::EmbeddedFiles& fdsolve::embedded_files() {
  static const EmbeddedFiles files{\n${entries}  };
  return files;
}
")
