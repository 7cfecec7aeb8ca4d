// Holds the file argv[1] open as most Windows programs do, until its standard input ends.
#include <stdio.h>

int main(int count, char** words) {
  FILE* file = count == 2 ? fopen(words[1], "rb") : NULL;
  if (!file) return 1;
  puts("held");
  fflush(stdout);
  while (getchar() != EOF) {
  }
  return fclose(file);
}
