/* The flags that say how to read a file, and what a workload or a model makes of its columns. */
#include "reading.h"
#include "support/macros.h"

#define WITH(...) ((InputChoices){__VA_ARGS__})

static void check_columns(void) {
    static const char dated[] = "day,level,2020\n2020-01-01,3.5,7\n2020-01-02,1.5,8\n";
    InputChoices headed = {.header = HEADER_YES};
    is_refused_with(headed, dated, "column 1: '2020-01-01' is not a number; --columns 2-3 leaves");
    says(reads_with(WITH(.columns = "level"), dated, "3.5/1.5"), "left out columns 1,3");
    reads_with(WITH(.columns = "3, LEVEL"), dated, "7 3.5/8 1.5");
    reads_with(WITH(.columns = "2-"), dated, "3.5 7/1.5 8");
    reads_with(WITH(.columns = "2020"), dated, "7/8");
    reads_with(WITH(.columns = "1,2"), ",a\n0,5\n1,6\n", "0 5/1 6");
    reads_with(WITH(.columns = "b"), "a,b\n0,5,6\n1,7,8\n", "6/8");
    reads_with(WITH(.columns = "mass"), "t,mass\ns,kg\n1,2\n", "2");
    is_refused_with(WITH(.columns = "2-3"), "land,2021,2022\nMali,1,2\nPeru,3,4\n", "--header yes");
    is_refused_with(WITH(.columns = "height"), dated, "no column 'height'");
    is_refused_with(WITH(.columns = "0"), dated, "from 1 to 3");
    is_refused_with(WITH(.columns = "3-2"), dated, "no column '3-2'");
    is_refused_with(WITH(.columns = "a"), "a,a\n1,2\n", "several columns named 'a'");
}

static void check_marks(void) {
    static const char pairs[] = "3,14\n2,71\n";
    static const char *const doubtful[] = {pairs,
                                           "-3,14",
                                           "1,5E-03\n2,5\n",
                                           "Levels 2024\n\n3,14\n",
                                           "1,234.50\n12,500.10\n",
                                           "1 234\n2 500\n",
                                           "1,234,567\n"};
    for (size_t i = 0; i < COUNT_OF(doubtful); i++)
        is_refused(doubtful[i], "Give --decimal , for decimal commas or --separator");
    says(reads_with(WITH(.needs_columns = true), pairs, "3 14/2 71"),
         "2 rows of 2 columns; separator ','; no header");
    reads_with(WITH(.marks.decimal = '.'), pairs, "3 14/2 71");
    reads_with(WITH(.columns = "2"), pairs, "14/71");
    reads("3,14\n2,-71\n", "3 14/2 -71");
    reads("3,14\n2,7.1\n", "3 14/2 7.1");
    says(reads_with(WITH(.marks.decimal = ','), pairs, "3.14/2.71"), "decimal comma");
    reads_with(WITH(.marks.decimal = ','), "x\n1,234\n2,500\n", "1.234/2.5");
    reads_with(WITH(.marks.decimal = ','), "1,5 2,5\n3,5 4\n", "1.5 2.5/3.5 4");
    reads_with(WITH(.marks = {',', ','}), "\"1,234\",5\n", "1.234 5");
    reads_with(WITH(.marks.separator = ','), "1,5\n2,05\n", "1 5/2 5");
    reads_with(WITH(.marks.separator = ':'), "a:b\n1:2.5\n", "1 2.5");
    is_refused_with(WITH(.marks.decimal = ','), "1.234;5\n2;6\n7;8\n", "line 1");
    is_refused_with(WITH(.marks.decimal = '.'), "a;b\n1,234;5\n", "line 2, column 1");
}

static void check_header(void) {
    InputChoices yes = {.header = HEADER_YES}, no = {.header = HEADER_NO};
    says(reads_with(yes, "10,20\n1,2\n", "1 2"), "header in line 1");
    reads_with(yes, "My data\n\n10,20\n1,2\n", "1 2");
    reads_with(yes, "1st\n5\n", "5");
    reads_with(yes, "a,b\n7,5,6\n3,8,9\n", "5 6/8 9");
    reads_with(no, "0,1,2,3\n1.5,2,3,4\n", "0 1 2 3/1.5 2 3 4");
    reads_with(no, "2021,2022\n1.5,2\n", "2021 2022/1.5 2");
    says(reads_with(no, "a,b\n7,5,6\n", "7 5 6"), "skipped line 1");
    is_refused_with(no, "a,b\n1,2\n", "line 1, column 1");
    is_refused_with(yes, "v\n<0.1\n2\n", "line 2, column 1");
    is_refused_with(yes, "1,2\n", "no rows of numbers");
}

static void check_labels(void) {
    InputChoices labelled = {.takes_labels = true};
    says(reads("class,age,label\n3,22,0\n", "3 22 *0"), "label in column 3 'label'");
    reads("class,Target\n3,0\n", "3 *0");
    reads_with(WITH(.label = "class"), "class,age,label\n3,22,0\n", "*3 22 0");
    reads_with(WITH(.label = "none"), "class,age\n3,22\n", "3 22");
    reads_with(WITH(.label = "1", .columns = "3", .takes_labels = true), "5,6,7\n", "7 *5");
    says(reads_with(labelled, "0.5,dog\n2.5,cat\n1.5,dog\n", "0.5 *1/2.5 0/1.5 1"),
         "2 classes (cat, dog)");
    is_refused_with(labelled, "kind,x\ncat,1\n", "--label 1 makes it the label");
    reads_with(labelled, "class,x\nyes,1\nno,2\n", "*1 1/0 2");
    reads_with(labelled, "x,kind\n,cat\n1,dog\n", "nan *0/1 1");
    reads_with(labelled, ",kind\n0,dog\n1,cat\n", "*1/0");
    reads_with(labelled, "dog\ncat\ndog\n", "*1/0/1");
    reads_with(labelled, "label\ndog\ncat\n", "*1/0");
    reads_with(labelled, "1,\"big, red\"\n2,small\n", "1 *0/2 1");
    is_refused_with(labelled, "x,label\n1,0\n2,l\n3,1\n", "line 3, column 2: 'l'");
    is_refused_with(labelled, "x,label\n1,cat\n2,#REF!\n", "line 3, column 2");
    is_refused_with(labelled, "label,x,label\n1,2,3\n", "choose with --label");
    is_refused_with(WITH(.label = "1-2"), "1,2\n", "--label takes one column");
    is_refused("0.5,dog\n2.5,cat\n", "line 1, column 2: 'dog'");
}

static void check_features(void) {
    const FeatureNames names[] = {{.name = "petal_width"}, {.name = "class"}};
    InputChoices model = {.features = names, .feature_count = 2, .takes_labels = true};
    says(reads_with(model, "id,class,petal width\nx,1,2\n", "2 1"), "features matched by name");
    says(reads_with(model, "a,b\n1,2\n", "1 2"), "features taken in order");
    reads_with(model, "label,class,petal_width\n0,1,2\n", "2 1 *0");
    is_refused_with(model, "petal_width,price\n1,2\n", "no one column 'class'");
    model.columns = "2,1";
    reads_with(model, "kind,petal_width\n1,2\n", "2 1");
    model.columns = NULL;
    model.label = "class";
    is_refused_with(model, "class,petal_width\n1,2\n", "one of the model's features");
}

int main(void) {
    check_columns();
    check_marks();
    check_header();
    check_labels();
    check_features();
    return conclude();
}
