% -- Finds where a row of the result is.
% -- Declares: line, image, y, x.
% takes(row)
const uint line = divide(${row}, job.result.by_width);
const int image = divide(line, job.result.by_height);
const int y = line - image * job.result.height;
const int x = ${row} - line * job.result.width;
