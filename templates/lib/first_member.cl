% -- Starts a struct that functions take. Mesa keeps one in scratch memory if its first member is reached through a
% -- pointer, or if it has an initialiser. So assign its members one by one. `unused` is a type that leaves no padding.
% takes(unused)
% if features.mesa then
${unused} unused;
% end
