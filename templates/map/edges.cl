% -- Opens the first work-group's loop over the elements that no whole vector covers.
#pragma nounroll
for (uint edge = item_number(); group_number() == 0 && edge < head + job.count - body_end; edge += GROUP) {
    const uint i = edge < head ? edge : body_end + edge - head;
