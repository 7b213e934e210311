mod compiling;
