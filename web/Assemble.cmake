# Script: writes SITE/index.html, with each file that it names put in. One file needs no server, and
# makes no request.
file(READ "${CMAKE_CURRENT_LIST_DIR}/index.html" page)
foreach(name style.css words.js engine.js worker.js files.js page.js)
  file(READ "${CMAKE_CURRENT_LIST_DIR}/${name}" text)
  string(REPLACE "/* ${name} */" "${text}" page "${page}")
endforeach()
file(READ "${MODULE}" text)
string(REPLACE "/* module.js */" "${text}" page "${page}")
file(WRITE "${SITE}/index.html" "${page}")
