% -- The first work-group's loop over the elements that no whole vector covers.
% -- Reads: head, body_end. Declares, only for `body`: i.
% takes(count, body)
#pragma nounroll
for (uint edge = item_number(); group_number() == 0 && edge < head + ${count} - body_end; edge += GROUP) {
    const uint i = edge < head ? edge : body_end + edge - head;
% body()
}
